"""What the searches share that reorder another's best forms."""

from collections.abc import Sequence

import numpy as np

from kbqa.values import Hypothesis


def rescored(found: Sequence[Hypothesis], additions: np.ndarray) -> list[Hypothesis]:
    """Best first. The forms share out anew the confidence that they had between them."""
    totals = [hypothesis.score for hypothesis in found] + additions
    shares = np.exp(totals - np.logaddexp.reduce(totals))
    whole = min(1.0, sum(hypothesis.confidence or 0 for hypothesis in found))
    changed = (
        Hypothesis(h.form, float(total), h.confidence and round(whole * float(share), 4))
        for h, total, share in zip(found, totals, shares, strict=True)
    )
    return sorted(changed, key=lambda hypothesis: -hypothesis.score)
