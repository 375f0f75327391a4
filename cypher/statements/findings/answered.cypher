RETURN EXISTS {
  (:Dataset {name: $dataset})-[:HAS_NETWORK|HAS_COMPARISON|HAS_MODEL]->({stale: false})
    -[:HAS_RUN]->({current: true, request: $request})
} AS answered
