\\ The typed statements of checker.py, checked index by index.

\\ The three-term recurrence for k = 0..K. Scaling y by d keeps it integral, which is fastest.
recurrence_check(K, mean, V, d = 1) =
{
  my([w, slope, v] = local_data(V, mean), rows = orthogonal_table(K + 1, mean, V, d), good = 1);
  for(k = 0, K,
    good = good && rows[k + 2] == (y - d * (mean + k * slope)) * rows[k + 1]
      - if(k, d^2 * k * (1 + (k - 1) * v) * w * rows[k]));
  good;
}

\\ E[p_k p_l] for all k, l <= K, from a table of E[y^i p_l]. The mean is a variable below u.
gram_check(K, mean, V) =
{
  my([w, slope, v] = local_data(V, mean), list = moment_list(2 * K, mean, V), good = 1, size = 1,
     rows = vector(K + 1), mixed = vector(K + 1));
  rows[1] = y^0; mixed[1] = list;
  for(k = 0, K - 1,
    my(a = mean + k * slope, b = k * (1 + (k - 1) * v) * w);
    rows[k + 2] = (y - a) * rows[k + 1] - if(k, b * rows[k]);
    mixed[k + 2] = vector(2 * K - k, i,
      mixed[k + 1][i + 1] - a * mixed[k + 1][i] - if(k, b * mixed[k][i])));
  for(l = 0, K,
    for(k = 0, l,
      good = good && sum(i = 0, k, polcoef(rows[k + 1], i, y) * mixed[l + 1][i + 1]) == (k == l) * size);
    size *= (l + 1) * (1 + l * v) * w);
  good;
}
