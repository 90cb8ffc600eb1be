"""Did the treatment work? Conditions compared with a control, and the response to a dose."""
