"""AMP against its prediction: at step t, the field s h has mean g_t and variance g_t."""

from symnef.experiments.recovery import Synchronization, matrix_error
from symnef.experiments.sampling import sample
from symnef.lowdegree.mmse import mmse
from symnef.lowdegree.state_evolution import state_evolution

n, lamda = 2000, 1.5
drawn = sample("wigner", subs={"n": n, "lambda": lamda}, seed=0)
iterates = Synchronization(drawn.observed, lamda).amp()

print(" t    g_t   mean  variance  error")
for t, state in enumerate(state_evolution(lamda, 8)):
    point = next(iterates)
    field, error = point.h * drawn.labels, matrix_error(point.m, drawn.labels)
    # The labels are known up to one sign only.
    print(f"{t:2} {state.snr:6.3f} {abs(field.mean()):6.3f} {field.var():9.3f} {error:6.3f}")
print("MMSE:", mmse(lamda, 3).mmse)
