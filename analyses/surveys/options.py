"""Options of networks of correlations and partial correlations."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pathloom.analyses.core.options import Options, Several
from pathloom.analyses.network.options import Conditions, Cuts, require_column_to_cut

METHODS = {
    "glasso": "glasso",
    "ebicglasso": "glasso",
    "cor": "cor",
    "correlation": "cor",
    "pcor": "pcor",
    "partial": "pcor",
}
"""The method that each accepted name stands for."""
_GLASSO_ONLY = ("gamma", "n_lambda", "lambda_min_ratio", "refit", "independent_rows")


def _method(name: Any) -> Any:
    return METHODS.get(str(name).lower(), name)


class AssociationEstimatorOptions(Options):
    """How responses become weights. Every replicate of a resampling applies all of these again."""

    method: Annotated[Literal["glasso", "cor", "pcor"], BeforeValidator(_method)] = Field(
        default="glasso",
        description="The weight of an edge: cor is the correlation, pcor the partial correlation, and "
        "glasso the partial correlation with weak edges shrunk to zero by the graphical lasso.",
    )
    correlation: Literal["pearson", "spearman", "kendall"] = Field(
        default="pearson",
        description="The kind of correlation that the network starts from. spearman suits items with few "
        "levels.",
    )
    gamma: float = Field(
        default=0.5,
        ge=0,
        le=1e6,
        description="For glasso: how much the extended BIC (EBIC) charges for each edge. A larger value "
        "gives fewer edges.",
    )
    n_lambda: int = Field(
        default=100, ge=2, le=10_000, description="For glasso: how many lasso penalties are compared."
    )
    lambda_min_ratio: float = Field(
        default=0.01,
        ge=1e-6,
        lt=1,
        description="For glasso: the smallest penalty that is tried, as a share of the largest.",
    )
    refit: bool = Field(
        default=False, description="For glasso: estimate the chosen edges again, without shrinking them."
    )
    threshold: float = Field(
        default=0.0, ge=0, le=1, description="Remove the edges whose weight is nearer zero than this."
    )
    independent_rows: bool = Field(
        default=False,
        description="For glasso: take the number of responses as the sample size, even where one actor gave "
        "several. By default it is the number of actors.",
    )

    @model_validator(mode="after")
    def _options_suit_the_method(self) -> Self:
        if self.method == "glasso":
            return self
        for name in _GLASSO_ONLY:
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"{name} belongs to the method glasso, not {self.method}.")
        return self


class AssociationOptions(AssociationEstimatorOptions):
    variables: Annotated[tuple[str, ...], Several] = Field(
        default=(), description="The variables of the network. Default: all."
    )
    where: Conditions = Field(
        default=(),
        description="Use only the responses that meet a filter: COLUMN=VALUE, COLUMN!=VALUE, or a "
        "comparison such as age>=18. Several values for one column are alternatives.",
    )
    by: Annotated[tuple[str, ...], Several] = Field(
        default=(),
        description="Build one network for each value of these columns, such as a cohort. age:3 cuts a "
        "number into three ranges with about as many responses in each.",
    )
    cuts: Cuts = ()

    @model_validator(mode="after")
    def _cuts_have_a_column(self) -> Self:
        require_column_to_cut(self.by, self.cuts)
        return self
