\\ The squared norm of the Gaussian Wigner model at degree D, by a program for that model alone.
\\ It is the sum over d of E (lambda^2 (M^2 - n)/(2 n))^d/d!, where M is a sum of n signs. With
\\ C = cosh t, (C^m)'' = m^2 C^m - m (m - 1) C^(m-2), which gives each E M^(2d).
wigner_norm(n, D, lambda) =
{
  my(derivatives = vector(D + 1, i, 1), moments = vector(D + 1), order = O('u^(D + 1)));
  for(d = 0, D,
    moments[d + 1] = derivatives[1];
    derivatives = vector(D - d, i,
      my(m = n + 2 - 2 * i); m^2 * derivatives[i] - m * (m - 1) * derivatives[i + 1]));
  my(centered = serconvol(Ser(moments, 'u), exp('u + order)) * exp(order - n * 'u));
  subst(truncate(centered), 'u, lambda^2 / (2 * n));
}
