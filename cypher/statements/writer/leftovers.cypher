RETURN EXISTS { (:PathloomStaged {dataset: $dataset}) } AS found
