"""The planted clique's exponent 1/2: low-degree norms are bounded up to a size of sqrt(n)."""

from symnef import Model

print("With a clique on n^b vertices, the norm of degree D stays bounded if:")
model = Model.load("clique", subs={"size": "n^b"})
for D in (1, 3, 6):
    found = model.phase(D, "0 < b < 1")
    (side,) = found.constraints
    print(f"  D = {D}: {found.bounded}, beyond which the term of the {side.name} diverges")

print("\nThe limit of the squared norm of degree 4, on either side of that and on it:")
for b in ("2/5", "1/2", "3/5"):
    print(f"  b = {b}: {Model.load('clique', subs={'size': f'n^({b})'}).limit(degree=4)}")

found = Model.load("clique", subs={"size": "n^b*log(n)"}).phase(4, "0 < b < 1")
print(f"\nWith n^b log(n) vertices the side itself is lost: {found.bounded}")
print("A divergent norm is not an algorithm, though here counting the edges is one for b > 1/2.")
