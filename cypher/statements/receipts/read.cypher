MATCH (receipt:PathloomReceipt) WHERE elementId(receipt) = $handle
RETURN receipt {.revision, .digest, .actors, .sizes, .marks, .reading} AS receipt
