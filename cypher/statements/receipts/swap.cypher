// Leave the receipts $old to the sweep, and reveal the staged ones $new. One without a revision is of this load.
MATCH (d:Dataset {name: $dataset})
CALL (d) {
  MATCH (d)-[link:HAS_RECEIPT]->(old) WHERE elementId(old) IN $old
  DELETE link
  REMOVE old:PathloomReceipt
  SET old:PathloomStaged
}
UNWIND $new AS handle
MATCH (receipt:PathloomStaged) WHERE elementId(receipt) = handle
REMOVE receipt:PathloomStaged
SET receipt:PathloomReceipt, receipt.produced_by = 'load', receipt.revision = coalesce(receipt.revision, d.revision)
CREATE (d)-[:HAS_RECEIPT]->(receipt)
