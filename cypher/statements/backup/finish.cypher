// Reveal the restored datasets and take the mark away. $datasets: node ids.
CALL () {
  UNWIND $datasets AS dataset
  MATCH (d) WHERE id(d) = dataset
  SET d:Dataset
}
MATCH (mark:PathloomRestore)
DELETE mark
