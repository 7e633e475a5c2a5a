\\ The benchmark's workloads in PARI/GP. A family is its variance function V, a polynomial in u.
[x, y, u, z]; \\ The order of first use sets the variables' priority.

\\ V, V' and v2 at the mean.
local_data(V, mean) = [subst(V, u, mean), subst(deriv(V, u), u, mean), polcoef(V, 2, u)];

\\ d^k p_k(y/d) for k = 0..K. A suitable d keeps the arithmetic integral, which is fastest.
orthogonal_table(K, mean, V, d = 1) =
{
  my([w, slope, v] = local_data(V, mean), rows = vector(K + 1));
  rows[1] = 1; rows[2] = y - d * mean;
  for(k = 2, K,
    rows[k + 1] = (y - d * (mean + (k - 1) * slope)) * rows[k]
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

\\ E y^0..E y^N, each the constant term of a polynomial in the offset u from the mean.
moment_list(N, mean, V) =
{
  my(moved = subst(V, u, u + mean), current = 1, list = vector(N + 1));
  for(n = 0, N,
    list[n + 1] = polcoef(current, 0, u);
    current = ((u + mean) * current + moved * deriv(current, u)) % u^(N + 1 - n));
  list;
}

\\ Orthogonality to order K, by Chebyshev's algorithm on the moments.
chebyshev_check(K, mean, V) =
{
  my([w, slope, v] = local_data(V, mean), rows = orthogonal_table(K, mean, V), good = 1, size = 1,
     sigma = moment_list(2 * K + 1, mean, V), older = 0 * sigma, built = 1, before = 0, a, b);
  for(k = 0, K,
    good = good && built == rows[k + 1] && sigma[k + 1] == size;
    size *= (k + 1) * (1 + k * v) * w;
    a = sigma[k + 2] / sigma[k + 1] - if(k, older[k + 1] / older[k]);
    b = if(k, sigma[k + 1] / older[k]);
    [before, built] = [built, (y - a) * built - b * before];
    [older, sigma] = [sigma,
      vector(#sigma - 1, l, if(l > k + 1, sigma[l + 1] - a * sigma[l] - b * older[l]))]);
  good;
}

\\ Proposition 3.3 to order K, from the moments at the spiked mean z.
kin_check(K, mean, V) =
{
  my(rows = orthogonal_table(K, mean, V), list = moment_list(K, z, V), right = 1, good = 1);
  for(k = 0, K,
    good = good && sum(j = 0, k, polcoef(rows[k + 1], j, y) * list[j + 1]) == right;
    right *= (1 + k * polcoef(V, 2, u)) * (z - mean));
  good;
}

\\ The paper's bound on c(k, l) for l <= k <= K, in floating point.
c_bound_check(K) =
{
  my(rising = x, good = 1, scale = 1.);
  for(k = 1, K,
    my(base = 2 + 2 * log(k), bound = scale);
    for(l = 2, k, bound *= base / l; good = good && polcoef(rising, l) <= bound);
    scale *= k;
    rising = x * rising + k * rising);
  good;
}
