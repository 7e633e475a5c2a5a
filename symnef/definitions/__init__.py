"""One record for each function of the language, and the values that their formulas take."""
