"""Questions about a region, at no charge to the work that is counted."""

from symnef.kernel.regions import Form, Region, combined, eliminated, narrowed, opposite


def is_empty(region: Region) -> bool:
    return eliminated(region)[0]


def implies(region: Region, form: Form) -> bool:
    """Whether the form is shown to be 0 or more on the whole region."""
    return is_empty(narrowed(region, [opposite(form)]))


def avoids(region: Region, form: Form) -> bool:
    """Whether the form is shown to be 0 nowhere on the region."""
    return is_empty(narrowed(region, [form, combined((-1, form))]))
