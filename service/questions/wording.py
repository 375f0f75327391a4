"""The plain names of analyses, options and their values. An unlisted name is shown with spaces."""

_TOPICS = {
    "Networks": {
        "network": "Build a network",
        "glasso": "Network of a survey",
        "centrality": "Central states",
        "summary": "The network as a whole",
        "communities": "States that belong together",
        "cliques": "Fully linked states",
        "prune": "Main edges",
    },
    "Descriptions": {
        "describe": "Describe the data",
        "frequencies": "How often each state occurs",
        "sequences": "The sequences themselves",
        "patterns": "Common patterns",
        "lag": "What follows what, beyond chance",
        "flow": "Before and after a state",
        "funnel": "A funnel of steps",
        "times": "Time spent",
    },
    "Groups and grades": {
        "compare": "Compare groups",
        "among": "Each group among the others",
        "outcomes": "What goes with an outcome",
        "actor-networks": "Each learner's own network",
        "cluster": "Kinds, by clustering",
        "mixture": "Kinds, by a mixture model",
        "distances": "Distances between sequences",
    },
    "Change": {
        "change-points": "When behaviour changed",
        "trend": "Trends",
        "changes": "The last two periods",
        "alerts": "Alerts",
    },
    "Trust": {
        "assess": "All checks, with a verdict",
        "bootstrap": "Intervals of edges (bootstrap)",
        "reliability": "Do two halves agree?",
        "casedrop": "Do edges hold with fewer learners?",
        "stability": "Do centralities hold with fewer learners?",
        "centrality-intervals": "Intervals of centralities",
    },
    "Memory and predictability": {
        "markov-order": "How much the past matters",
        "mogen": "Network of the best order",
        "hon": "Network with memory",
        "entropy": "Predictability (entropy)",
        "entropy-network": "Predictability, edge by edge",
        "entropy-bayes": "Predictability, with intervals",
        "entropy-trajectory": "Predictability over time",
        "entropy-compare": "Predictability of groups",
        "passage-times": "Steps between states",
    },
    "Contacts and ties": {
        "expsbm": "Blocks of people who meet",
        "hlsm": "Latent space model",
        "hmmsbm": "Mixed membership model",
        "p2": "Model of binary ties (p2)",
        "srm": "Social relations model",
        "compare-models": "Compare the models",
        "draws": "Posterior draws",
    },
    "Upkeep": {"refresh": "Bring results up to date", "expand": "Store the sequences for queries"},
}
_OPTIONS = {
    # reading
    "actor": "Who acted",
    "action": "What happened",
    "time": "When",
    "end": "When it ended",
    "order": "Order of events",
    "keep": "Columns to keep",
    "attr": "Facts about learners",
    "row_order": "Order of the rows",
    "gap": "Pause that ends a session",
    "missing": "Marks for no value",
    "keep_system": "Keep the system's own rows",
    "lifecycle": "Step that counts",
    "verb_ids": "Name verbs by their ids",
    "format": "Layout of the file",
    "separator": "Mark between states",
    "fill_down": "Repeat cells downwards",
    "timezone": "Time zone",
    "date_order": "Order of dates",
    "time_format": "Pattern of times",
    "time_unit": "Unit of times",
    "pseudonymise": "Replace names by pseudonyms",
    "skip_unreadable": "Set unreadable rows aside",
    "encoding": "Text encoding",
    "delimiter": "Mark between cells",
    "exact_labels": "Keep similar labels apart",
    "header": "First row names the columns",
    "one_stream": "All rows are one person's",
    "conflicts": "Rows that differ from stored ones",
    "course_id": "Course of all rows",
    "resolution": "Seconds that a record covers",
    "n": "Responses behind the matrix",
    # analyses
    "by": "Groups by",
    "cuts": "Cut at",
    "split_at": "Split at the dates",
    "where": "Only events where",
    "states": "State map",
    "state_list": "States, in order",
    "unmapped": "Events that the map lacks",
    "min_length": "Shortest sequence",
    "lambda_": "Decay (lambda)",
    "seed": "Random seed",
    "iterations": "Repetitions",
    "unit": "Independent unit",
    "alpha": "Error rate (alpha)",
    "adjust": "Adjustment for many tests",
    "min_units": "Fewest units",
    "min_actors": "Fewest learners",
    "min_freq": "Fewest occurrences",
    "min_share": "Least share",
    "ci": "Confidence level",
    "ci_method": "Kind of interval",
    "scheme": "Question",
    "k": "Number of kinds",
    "max_k": "Most kinds to try",
    "k_max": "Most blocks to try",
    "max_order": "Highest order",
    "max_changes": "Most changes",
    "max_iter": "Most rounds",
    "max_iterations": "Most iterations",
    "max_rhat": "Highest R-hat",
    "min_ess": "Least effective sample",
    "max_gap": "Longest pause in a contact",
    "n_starts": "Random starts",
    "n_lambda": "Penalties to try",
    "lambda_min_ratio": "Smallest penalty",
    "lrt_alpha": "Error rate of the order test",
    "tol": "Tolerance",
    "loops": "Count self-loops",
    "invert": "Heavy edges are short",
    "indel": "Cost of an insertion",
    "q": "Length of runs (q)",
    "p": "Weight of a common start (p)",
    "loo": "Cross-validate (LOO)",
    "features": "What is tested",
    "covariates": "Covariates",
    "name": "Name of the result",
    "base": "Base of logarithms",
    # figures
    "figsize": "Size in inches",
    "minimum": "Hide edges below",
    "colors": "Colours",
    "digits": "Decimals",
    "ncols": "Columns of panels",
}
_OPTIONS_OF_JOBS = {
    ("network", "start"): "Add a state Start",
    ("network", "end"): "Add a state End",
    ("network", "method"): "Weight of an edge",
    ("glasso", "where"): "Only responses where",
    ("communities", "resolution"): "Resolution",
    ("mogen", "order"): "Order",
    ("flow", "by"): "Columns of the diagram",
    ("cluster", "unit"): "Kinds of",
    ("mixture", "unit"): "Kinds of",
    ("expand", "actor"): "Only these learners",
    ("load-survey", "actor"): "Who answered",
    ("load-survey", "columns"): "Variables",
    ("load-actors", "actor"): "Learner's id",
    ("load-actors", "columns"): "Facts to store",
    ("load-enrolments", "columns"): "Facts to store",
    ("load-courses", "columns"): "Facts to store",
    ("load-enrolments", "actor"): "Learner's id",
    ("load-courses", "name"): "Course's name",
}
_VALUES = {
    "date_order": {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"},
    "row_order": {"oldest-first": "oldest first", "newest-first": "newest first"},
    "time_unit": {
        "s": "seconds",
        "ms": "milliseconds",
        "us": "microseconds",
        "ns": "nanoseconds",
        "min": "minutes",
        "h": "hours",
        "d": "days",
        "excel": "Excel's day numbers",
    },
    "time_format": {"%M:%S": "minutes and seconds", "%H:%M": "hours and minutes"},
    "format": {
        "long": "a row for each event",
        "wide": "a row for each sequence",
        "onehot": "a 0/1 column for each state",
        "moodle": "Moodle's log download",
        "moodle-table": "Moodle's log table",
        "xapi": "xAPI",
        "caliper": "Caliper",
        "edx": "Open edX",
        "xes": "XES",
        "gaze": "gaze samples",
    },
    "encoding": {
        "utf-8": "UTF-8",
        "cp1252": "Windows, Western",
        "cp1250": "Windows, Central European",
        "cp1251": "Windows, Cyrillic",
        "utf-16": "UTF-16",
    },
    "conflicts": {"error": "stop and ask", "update": "take the new values", "add": "add them too"},
    "adjust": {"bh": "Benjamini-Hochberg", "holm": "Holm", "bonferroni": "Bonferroni"},
    "method": {"relative": "probability", "frequency": "count", "co_occurrence": "co-occurrence"},
    "unit": {"actor": "learner"},
}


def words(name: str) -> str:
    return name.replace("_", " ").replace("-", " ").strip()


def analysis_title(job: str) -> str:
    return _TOPICS.get(topic_of(job), {}).get(job) or words(job).capitalize()


def topic_of(job: str) -> str:
    return next((topic for topic, titles in _TOPICS.items() if job in titles), "Other")


def analysis_place(job: str) -> int:
    """Where an analysis comes in a list that is sorted by topic."""
    order = [name for titles in _TOPICS.values() for name in titles]
    return order.index(job) if job in order else len(order)


def option_title(job: str, name: str) -> str:
    return _OPTIONS_OF_JOBS.get((job, name)) or _OPTIONS.get(name) or words(name).capitalize()


def value_label(name: str, value: object) -> str:
    """What a value of an option is called. A text from the data keeps its spelling."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return _VALUES.get(name, {}).get(str(value)) or ("automatic" if value == "auto" else str(value))
