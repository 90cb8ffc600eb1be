"""What all figures share: the page, ticks, colours, marks and labels."""
