\\ The benchmark's workloads in PARI/GP. A family is its variance function V, a polynomial in u.
[x, y, u, z]; \\ The order of first use sets the variables' priority.

\\ V, V' and v2 at the mean.
local_data(V, mean) = [subst(V, u, mean), subst(deriv(V, u), u, mean), polcoef(V, 2, u)];

\\ d^k p_k(y/d) for k = 0..K. A suitable d keeps the arithmetic integral, which is fastest.
\\ GP takes ten times as long over (y - a) * row as over y * row - a * row.
orthogonal_table(K, mean, V, d = 1) =
{
  my([w, slope, v] = local_data(V, mean), rows = vector(K + 1));
  rows[1] = 1; rows[2] = y - d * mean;
  for(k = 2, K,
    rows[k + 1] = y * rows[k] - d * (mean + (k - 1) * slope) * rows[k]
      - d^2 * (k - 1) * (1 + (k - 2) * v) * w * rows[k - 1]);
  rows;
}

\\ tau_0..tau_K of the hyperbolic secant law.
translation_table(K) =
{
  my(rows = vector(K + 1));
  rows[1] = 1; rows[2] = y;
  for(k = 2, K, rows[k + 1] = y * rows[k] - (k - 1) * (k - 2) * rows[k - 1]);
  rows;
}

\\ Orthogonality and Proposition 3.3 to order K, by symnef's route. Each row's recurrence is read off
\\ its top coefficients, and carries along its expectation at the mean + z. Only three rows are held.
expectation_check(K, mean, V, d = 1) =
{
  my([w, slope, v] = local_data(V, mean), moved = d * subst(V, u, mean + z), good = 1,
     row = y^0, older = 0, E = z^0, E_older = 0, wanted = 1, shifted, new, a, b, rest);
  for(k = 0, K - 1,
    shifted = y * row;
    new = shifted - d * (mean + k * slope) * row - d^2 * k * (1 + (k - 1) * v) * w * older;
    a = if(k, polcoef(row, k - 1, y)) - polcoef(new, k, y);
    rest = shifted - a * row - new;
    b = if(k, polcoef(rest, k - 1, y));
    [E_older, E] = [E, d * z * E + (d * mean - a) * E + moved * deriv(E, z) - b * E_older];
    wanted *= d * (1 + k * v) * z;
    good = good && rest == b * older && E == wanted;
    older = row; row = new);
  good;
}

\\ The l <= k at which Cauchy's bound on a block does not give c(k, l) <= l^sharp base^(l - 1)/k.
unsettled(sharp, base, k, low, high) =
{
  my(t = (low + high) / (2. * base), middle = sqrtint(low * high),
     limit = log(base) + real(lngamma(t + k) - lngamma(t) - lngamma(k)));
  if(limit < vecmin([sharp * log(l) + l * log(base * t) - lngamma(l + 1) | l <- [low, high]]), [],
     low == high, [low],
     concat(unsettled(sharp, base, k, low, middle), unsettled(sharp, base, k, middle + 1, high)));
}

\\ Both bounds on c(k, l) for l <= k <= K, by symnef's route, in floating point but for the
\\ equalities at l = 1 and 2. k c(k, l)/l! is the coefficient of x^l in `head`.
c_bound_check(K) =
{
  my(head = 1. * x, first = 1, second = 0, scale = 1, total = 0, reach = 0, open, bases, good = 1);
  for(k = 1, K,
    bases = [2 + 2 * log(k), (1. * total) / scale];
    if(k > reach,
      reach = k + k \ 8;
      open = [if(k > 2, unsettled(s, bases[s + 1], reach, 3, reach), []) | s <- [0, 1]]);
    for(s = 0, 1, foreach(open[s + 1], l,
      if(l <= k, good = good && l < 32 && polcoef(head, l) * l! <= l^s * bases[s + 1]^(l - 1))));
    good = good && first == scale && second == total;
    head = (head + x * head / k) % x^32;
    second = k * second + first; first *= k; total = k * total + scale; scale *= k);
  good;
}
