"""Read curves: tables and masks become readings, and readings become wells."""
