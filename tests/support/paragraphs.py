"""What must hold of the methods paragraph of any result."""

import re

import motilefit as mf

CITATION = re.compile(r"([A-ZŠ][\w-]+(?: Moral)?(?: & \w+| et al\.)?) \(?((?:19|20)\d\d)\b")


def checked_paragraph(result, folder=None):
    """The paragraph, which lists exactly the papers that it cites, and is the same after it is stored in `folder`."""
    text = mf.methods(result)
    if folder is not None:
        mf.save(result, folder / "reported.nc")
        assert mf.methods(mf.load(folder / "reported.nc")) == text
    paragraph, _, references = text.partition("\n\nReferences\n")
    cited = {(authors.split()[0], year) for authors, year in CITATION.findall(paragraph)}
    assert cited == {(line.split()[0], re.search(r"\((\d{4})\)", line)[1]) for line in references.splitlines()}
    ours = re.sub("“.*?”", "names", paragraph)
    assert not re.search(r"\w_\w|\bNone\b|\bnan\b|[{}\[\]\n]|  | [,.]|\(\)", ours), paragraph
    return paragraph
