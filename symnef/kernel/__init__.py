"""The kernel: what decides that a certificate is a proof. docs/trust.md says what that means.

It imports the standard library and FLINT, and searches for nothing. Read it in this order:

    regions      sets of whole-number points, cut out by linear inequalities
    session      the region that is in force, and the bound on work
    rational     rational functions of atoms, and when one may be divided by
    elementary   cases, powers, 1/Gamma, and the functions that it knows little about
    discrete     sums and recurrent sequences
    taylor       coefficients of series, and so derivatives
    expectation  E
    table        every function of the language, in those terms
    terms        a term's value
    rules        the steps of a proof
    certificate  the file, and the statement in words
"""
