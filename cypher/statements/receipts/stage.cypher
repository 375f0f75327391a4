// Write one receipt where no query of the dataset reaches it.
CREATE (receipt:PathloomStaged)
SET receipt = $receipt, receipt.dataset = $dataset
RETURN elementId(receipt) AS handle
