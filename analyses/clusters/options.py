"""Options of clustering, mixtures, and the tests that follow them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pathloom.analyses.core.options import Adjustment, Iterations, Options, RandomOptions, Several, Share
from pathloom.analyses.network.matrix_options import Matrix

MAX_K = 50
SAMPLE = 2_000
FULL_MATRIX = 4_000
MAX_MATRIX = 20_000
Measure = Literal["hamming", "lv", "osa", "dl", "lcs", "qgram", "cosine", "jaccard", "jw", "om"]
Linkage = Literal["ward.D2", "ward.D", "complete", "average", "single", "mcquitty", "median", "centroid"]


class DissimilarityOptions(Options):
    unit: str = Field(
        default="sequence", description="What is clustered: sequence, actor, or a column such as a team."
    )
    dissimilarity: Literal["auto", Measure] = Field(
        default="auto",
        description="How the difference between two sequences is measured. auto is cosine, which compares "
        "their counts of transitions. If all are equally long, auto is hamming, which "
        "compares them position by position, unless k is not given and cosine shows the kinds "
        "better. om is optimal matching.",
    )
    q: int = Field(
        default=2,
        ge=1,
        le=10,
        description="For the dissimilarities qgram, cosine and jaccard: the length of the runs of states "
        "that are counted. 2 counts transitions.",
    )
    p: float = Field(
        default=0.1,
        ge=0,
        le=0.25,
        description="For the dissimilarity jw (Jaro-Winkler): how much a common beginning counts.",
    )
    weighted: bool = Field(
        default=False,
        description="For the dissimilarity hamming: let early positions count more than late ones.",
    )
    lambda_: float = Field(
        default=1.0,
        ge=0,
        description="For the weighted hamming dissimilarity: each position counts exp(-lambda) times as "
        "much as the one before.",
    )

    indel: float = Field(
        default=1.0, gt=0, description="For the dissimilarity om: the cost of inserting or deleting a state."
    )
    substitution: Literal["rates", "constant"] = Field(
        default="rates",
        description="For the dissimilarity om: the cost of putting one state for another. rates is 2 less "
        "the probabilities of the two transitions between them, and constant is 2.",
    )
    costs: Matrix = Field(
        default={},
        description="For the dissimilarity om: your own costs of substitution, as a symmetric table of "
        "states by states, in a file or a mapping.",
    )

    @model_validator(mode="after")
    def _options_suit_the_measure(self) -> Self:
        for name, given, measures in (
            ("q", self.q != 2, ("qgram", "cosine", "jaccard")),
            ("p", self.p != 0.1, ("jw",)),
            ("weighted", self.weighted, ("hamming",)),
            ("indel", self.indel != 1, ("om",)),
            ("substitution", self.substitution != "rates", ("om",)),
            ("costs", bool(self.costs), ("om",)),
        ):
            if given and self.dissimilarity not in measures:
                raise ValueError(f"{name} needs the dissimilarity {' or '.join(measures)}. Name it too.")
        if self.costs and self.substitution != "rates":
            raise ValueError("Give substitution or costs, not both: each sets the cost of a substitution.")
        if self.lambda_ != 1 and not self.weighted:
            raise ValueError("lambda belongs to the weighted hamming distance. Set weighted too.")
        return self


class CovariateOptions(Options):
    covariates: Annotated[tuple[str, ...], Several] = Field(
        default=(),
        description="Columns, such as a grade, to compare between the clusters. They take no part in "
        "finding the clusters.",
    )
    estimator: Literal["auto", "multinom", "firth", "chisq"] = Field(
        default="auto",
        description="How covariates are related to the clusters. multinom is a multinomial logit, firth "
        "adds Firth's penalty for small counts, and chisq only tests each covariate by "
        "itself. auto is firth where counts are small, and else multinom.",
    )


class ClusterOptions(RandomOptions, CovariateOptions, DissimilarityOptions):
    k: int | None = Field(
        default=None,
        ge=2,
        le=MAX_K,
        description="The number of clusters. Default: chosen by the rule in select.",
    )
    select: Literal["kinds", "silhouette"] = Field(
        default="kinds",
        description="How the number of clusters is chosen if k is not given. kinds keeps only clusters "
        "with a gap between them, so it may find one. silhouette takes the best mean "
        "silhouette, as the R packages do, and always finds two or more.",
    )
    max_k: int = Field(
        default=6,
        ge=2,
        le=MAX_K,
        description="The largest number of clusters that is tried if k is not given.",
    )
    method: Literal["pam", Linkage] = Field(
        default="pam",
        description="The clustering algorithm. pam is partitioning around medoids, and the others are "
        "hierarchical.",
    )
    sample_size: int | None = Field(
        default=None,
        ge=100,
        le=MAX_MATRIX,
        description="The most units in the distance matrix. With more, a random sample of this many finds "
        f"the clusters, and then all are assigned. Default: all of up to {FULL_MATRIX:,}, else {SAMPLE:,}.",
    )

    def drawn(self, units: int) -> int:
        """How many of so many units go into the matrix."""
        return min(units, self.sample_size or (units if units <= FULL_MATRIX else SAMPLE))


class MixtureOptions(RandomOptions, CovariateOptions):
    unit: str = Field(
        default="sequence",
        description="What is assigned to a component: sequence, actor, or a column such as a team.",
    )
    k: int | None = Field(
        default=None,
        ge=1,
        le=MAX_K,
        description="The number of components. Default: the number of distinct kinds in the data, which "
        "may be one.",
    )
    habits: bool = Field(
        default=True,
        description="Let the members of one component differ in their transition probabilities. Turn it "
        "off for the mixture of the R packages, where the BIC chooses k and can mistake "
        "personal habits for kinds.",
    )
    max_k: int = Field(
        default=10,
        ge=1,
        le=MAX_K,
        description="The largest number of components that is tried if k is not given.",
    )
    n_starts: int = Field(
        default=50,
        ge=1,
        le=10_000,
        description="How many random starting points are tried. The best fit is kept.",
    )
    max_iter: int = Field(
        default=200,
        ge=1,
        le=1_000_000,
        description="The most rounds that the fitting algorithm (EM) takes from one start.",
    )
    tol: float = Field(
        default=1e-6,
        ge=0,
        description="The fit stops once a round changes the log-likelihood by no more than this. With "
        "habits, it is the change per unit.",
    )
    smooth: float = Field(
        default=0.01,
        ge=1e-12,
        le=1e6,
        description="A small count that is added to every transition, so that none has a probability of 0.",
    )


class ClusterTestOptions(RandomOptions):
    test: Literal["split", "circular"] = Field(
        default="split",
        description="How the clusters are compared. split finds them again in half of each unit's events, "
        "and tests the stable ones on the other half. circular tests the data that made the "
        "clusters, as the R packages do, and finds differences where there are none.",
    )
    iterations: Iterations = Field(
        default=1000,
        description="How many resamples each edge's test uses. The split test draws more for an edge "
        "whose adjusted p-value needs them.",
    )
    adjust: Adjustment = "bh"
    alpha: Share = Field(default=0.05, description="An adjusted p-value below this is significant.")
