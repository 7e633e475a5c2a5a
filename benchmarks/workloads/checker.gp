\\ The typed statements of checker.py, checked index by index.

\\ The three-term recurrence for k = 0..K, in the variable d (y - mean), which keeps it integral.
\\ The statement is the rows' own recurrence, so this times both of its sides and tests nothing.
recurrence_check(K, mean, V, d = 1) =
{
  my([w, slope, v] = local_data(V, mean), older = 0, row = y^0, new, good = 1);
  for(k = 0, K,
    my(a = d * k * slope, b = d^2 * k * (1 + (k - 1) * v) * w);
    new = y * row - a * row - b * older;
    good = good && new == y * row - a * row - b * older;
    older = row; row = new);
  good;
}

\\ E[p_k p_l] for all k <= l <= K and every quadratic V, by symnef's route. By homogeneity V' is 1;
\\ V is u, and v2 is z. E is E[p_l] at the mean + x. If x^l divides it, then E[h^k p_l] is 0 for
\\ k < l, and E[h^l p_l] is l! V^l times its first coefficient.
gram_check(K) =
{
  my(E = x^0, older = 0, new, lowered = 1, size = 1, good = 1);
  for(l = 0, K,
    my(low = valuation(E, x), slope = deriv(E, x));
    for(k = 0, l, good = good && if(k >= low, polcoef(E, k, x) * lowered) == if(k == l, size));
    new = x * E + u * slope + x * slope + z * (x^2 * slope) - l * E - l * (1 + (l - 1) * z) * u * older;
    older = E; E = new;
    lowered *= (l + 1) * u; size *= (l + 1) * (1 + l * z) * u);
  good;
}
