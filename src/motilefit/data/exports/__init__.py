"""Data in the layouts that spreadsheets and other programs take."""
