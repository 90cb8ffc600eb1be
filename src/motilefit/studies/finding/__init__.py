"""Which parts do the data need?"""
