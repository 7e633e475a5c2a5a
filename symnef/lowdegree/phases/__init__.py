"""Where a norm stays bounded, when parameters are powers of n with symbolic exponents."""
