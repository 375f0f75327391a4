RETURN EXISTS { (:Dataset {name: $dataset})-[:HAS_LOAD]->(:Load {digest: $digest}) } AS loaded
