"""Every analysis with its defaults, as Pathloom and as each peer spell it."""

ROLES = 'actor="student", action="action", time="time"'
LOADS = {
    "log": ("load", {"actor": "student", "action": "action", "time": "time", "attr": "cohort"}),
    "survey": ("load-survey", {}),
    "contacts": ("load-contacts", {"resolution": 20}),
    "ties": ("load-ties", {}),
}
OPENINGS = {
    "Python": {
        "log": f"events = p.read_events(file, {ROLES}); net = p.build_network(events)",
        "survey": "",
        "contacts": "contacts = p.read_contacts(file, resolution=20)",
        "ties": "ties = p.read_ties(file)",
    },
    "tnapy": {"log": f"build = lambda rows: tna.tna(tna.prepare_data(rows, {ROLES}))"},
    "Nestimate": {"log": f'build <- function(rows) build_network(rows, "relative", {ROLES})'},
    "qgraph": {"survey": ""},
    "expSBM": {"contacts": "edges <- as.matrix(rows)"},
    "HLSM": {
        "ties": "square <- function(one, name) unclass(xtabs(one[[name]] ~ sender + receiver, one)); "
        'each <- split(rows, rows$network); Y <- lapply(each, square, "tie"); '
        'X <- lapply(each, function(one) array(square(one, "x"), c(dim(Y[[1]]), 1)))'
    },
}
R_PACKAGES = {"log": "Nestimate", "survey": "qgraph", "contacts": "expSBM", "ties": "HLSM"}
HALVES = "sides <- lapply(split(rows, rows$cohort), build); permutation(sides[[1]], sides[[2]])"
TERMS = {"covariates": "x"}

ONLY_SMALL = {"change-points"}
"""The large log has too many days to search, and too few actors who are seen in two weeks."""

# The job, its input and options, the Python call, and the same work by tnapy and by an R package.
ANALYSES = [
    ("network", "log", {}, "", "build(rows)", "build(rows)"),
    (
        "centrality",
        "log",
        {},
        "centralities(net)",
        "tna.centralities(build(rows))",
        "net_centrality(build(rows))",
    ),
    ("communities", "log", {}, "communities(net)", "tna.communities(build(rows), 'fast_greedy')", None),
    ("cliques", "log", {}, "cliques(net)", "tna.cliques(build(rows))", None),
    ("prune", "log", {}, "prune(net)", "tna.prune(build(rows))", None),
    (
        "bootstrap",
        "log",
        {},
        "bootstrap_network(net)",
        "tna.bootstrap_tna(build(rows))",
        "bootstrap_network(build(rows))",
    ),
    ("reliability", "log", {}, "network_reliability(net)", None, "network_reliability(build(rows))"),
    ("casedrop", "log", {}, "casedrop_reliability(net)", None, "casedrop_reliability(build(rows))"),
    (
        "stability",
        "log",
        {},
        "centrality_stability(net)",
        "tna.estimate_cs(build(rows))",
        "centrality_stability(build(rows))",
    ),
    ("markov-order", "log", {}, "markov_order_test(net)", None, "markov_order_test(build(rows))"),
    ("assess", "log", {}, "assess(net)", None, None),
    (
        "compare",
        "log",
        {"by": "cohort"},
        "permutation(p.build_network(events, by='cohort'))",
        "tna.permutation_test(*(build(side) for _, side in rows.groupby('cohort')))",
        HALVES,
    ),
    ("changes", "log", {"period": "day"}, None, None, None),
    ("mogen", "log", {}, "build_mogen(net)", None, "build_mogen(build(rows))"),
    ("hon", "log", {}, "build_hon(net)", None, "build_hon(build(rows))"),
    ("entropy", "log", {}, "transition_entropy(net)", None, "transition_entropy(build(rows))"),
    ("entropy-network", "log", {}, "entropy_network(net)", None, None),
    ("entropy-bayes", "log", {}, "entropy_bayes(net)", None, None),
    (
        "entropy-compare",
        "log",
        {"by": "cohort"},
        "entropy_bayes(p.build_network(events, by='cohort'))",
        None,
        None,
    ),
    ("entropy-trajectory", "log", {}, "entropy_trajectory(net)", None, None),
    ("passage-times", "log", {}, "passage_times(net)", None, "passage_time(build(rows))"),
    (
        "cluster",
        "log",
        {"k": 3},
        "compare_clusters(p.build_clusters(net, k=3))",
        None,
        "build_clusters(build(rows), 3)",
    ),
    (
        "mixture",
        "log",
        {"k": 3},
        "compare_clusters(p.build_mmm(net, k=3))",
        None,
        "build_mmm(build(rows), 3)",
    ),
    ("describe", "log", {}, "describe(net)", None, None),
    ("frequencies", "log", {}, "state_frequencies(net)", None, None),
    ("sequences", "log", {}, "sequence_table(net)", None, None),
    ("summary", "log", {}, "network_summary(net)", None, None),
    ("centrality-intervals", "log", {}, "centrality_intervals(net)", None, None),
    ("patterns", "log", {}, "discover_patterns(net)", None, None),
    ("lag", "log", {}, "lag_test(net)", None, None),
    ("flow", "log", {}, "flow(net)", None, None),
    ("times", "log", {}, "edge_times(net)", None, None),
    ("trend", "log", {"period": "day"}, "trend(net, period='day')", None, None),
    ("change-points", "log", {"period": "day"}, "change_points(net, period='day')", None, None),
    ("outcomes", "log", {"outcome": "cohort"}, "outcome_effects(net, outcome='cohort')", None, None),
    ("actor-networks", "log", {}, "actor_networks(net)", None, None),
    ("glasso", "survey", {}, "build_network(file, 'glasso')", None, "EBICglasso(cor(rows), nrow(rows))"),
    (
        "expsbm",
        "contacts",
        {},
        "select_expsbm(contacts)",
        None,
        'expSBM_select(8, max(edges[, 1:2]), edges, method="random")',
    ),
    (
        "hlsm",
        "ties",
        TERMS,
        "fit_hlsm(ties, covariates='x')",
        None,
        "HLSMfixedEF(Y, FullX=X, estimate.intercept=TRUE, niter=10000, verbose=FALSE)",
    ),
    ("hmmsbm", "ties", {}, "fit_hmmsbm(ties)", None, None),
    ("p2", "ties", TERMS, "fit_p2(ties, covariates='x')", None, None),
    ("srm", "ties", TERMS, "fit_srm(ties, covariates='x')", None, None),
]
