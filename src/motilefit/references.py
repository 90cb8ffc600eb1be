"""The papers that a methods paragraph may cite, under the names by which it cites them."""

REFERENCES = {
    "Beaumont et al. 2002": (
        "Beaumont MA, Zhang W, Balding DJ (2002). Approximate Bayesian computation in population genetics. "
        "Genetics 162:2025–2035."
    ),
    "Blank & Deb 2020": (
        "Blank J, Deb K (2020). pymoo: multi-objective optimization in Python. IEEE Access 8:89497–89509."
    ),
    "Blum & François 2010": (
        "Blum MGB, François O (2010). Non-linear regression models for approximate Bayesian computation. "
        "Statistics and Computing 20:63–73."
    ),
    "Deb et al. 2002": (
        "Deb K, Pratap A, Agarwal S, Meyarivan T (2002). A fast and elitist multiobjective genetic algorithm: "
        "NSGA-II. IEEE Transactions on Evolutionary Computation 6:182–197."
    ),
    "Del Moral et al. 2006": (
        "Del Moral P, Doucet A, Jasra A (2006). Sequential Monte Carlo samplers. "
        "Journal of the Royal Statistical Society B 68:411–436."
    ),
    "Dunnett 1955": (
        "Dunnett CW (1955). A multiple comparison procedure for comparing several treatments with a control. "
        "Journal of the American Statistical Association 50:1096–1121."
    ),
    "Fearnhead & Prangle 2012": (
        "Fearnhead P, Prangle D (2012). Constructing summary statistics for approximate Bayesian computation: "
        "semi-automatic approximate Bayesian computation. Journal of the Royal Statistical Society B 74:419–474."
    ),
    "Papamakarios & Murray 2016": (
        "Papamakarios G, Murray I (2016). Fast epsilon-free inference of simulation models with Bayesian conditional "
        "density estimation. Advances in Neural Information Processing Systems 29."
    ),
    "Parker et al. 2018": (
        "Parker A, Simpson MJ, Baker RE (2018). The impact of experimental design choices on parameter inference for "
        "models of growing cell colonies. Royal Society Open Science 5:180384."
    ),
    "Picchini & Anderson 2017": (
        "Picchini U, Anderson R (2017). Approximate maximum likelihood estimation using data-cloning ABC. "
        "Computational Statistics & Data Analysis 105:166–183."
    ),
    "Pudlo et al. 2016": (
        "Pudlo P, Marin J-M, Estoup A, Cornuet J-M, Gautier M, Robert CP (2016). Reliable ABC model choice via random "
        "forests. Bioinformatics 32:859–866."
    ),
    "Read et al. 2016": (
        "Read MN, Bailey J, Timmis J, Chtanova T (2016). Leukocyte motility models assessed through simulation and "
        "multi-objective optimization-based model selection. PLoS Computational Biology 12:e1005082."
    ),
    "Schälte et al. 2022": (
        "Schälte Y, Klinger E, Alamoudi E, Hasenauer J (2022). pyABC: efficient and robust easy-to-use approximate "
        "Bayesian computation. Journal of Open Source Software 7:4304."
    ),
    "Šidák 1967": (
        "Šidák Z (1967). Rectangular confidence regions for the means of multivariate normal distributions. "
        "Journal of the American Statistical Association 62:626–633."
    ),
    "Talts et al. 2018": (
        "Talts S, Betancourt M, Simpson D, Vehtari A, Gelman A (2018). Validating Bayesian inference algorithms with "
        "simulation-based calibration. arXiv:1804.06788."
    ),
    "Toni et al. 2009": (
        "Toni T, Welch D, Strelkowa N, Ipsen A, Stumpf MPH (2009). Approximate Bayesian computation scheme for "
        "parameter inference and model selection in dynamical systems. Journal of the Royal Society Interface "
        "6:187–202."
    ),
    "Uhlenbeck & Ornstein 1930": (
        "Uhlenbeck GE, Ornstein LS (1930). On the theory of the Brownian motion. Physical Review 36:823–841."
    ),
    "Westfall & Young 1993": (
        "Westfall PH, Young SS (1993). Resampling-Based Multiple Testing: Examples and Methods for p-Value "
        "Adjustment. Wiley."
    ),
    "Wood 2010": (
        "Wood SN (2010). Statistical inference for noisy nonlinear ecological dynamic systems. Nature 466:1102–1104."
    ),
}


def cited_in(text: str) -> list[str]:
    """The references for a text, in alphabetical order. It may cite as "(Wood 2010)" or as "Wood (2010)"."""
    plain = text.replace("(", "")
    return [reference for citation, reference in REFERENCES.items() if citation in plain]
