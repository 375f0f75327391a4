// Whether an earlier writer left anything to sweep.
RETURN EXISTS { (:PathloomStaged {dataset: $dataset}) } AS found
