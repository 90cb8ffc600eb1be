"""Statistics of wells in which the cells' positions were measured."""
