// End our own wait for the lock. A transaction timeout would also end it once it is held.
SHOW TRANSACTIONS YIELD transactionId AS waiting, metaData
WHERE metaData.pathloom_writer = $token
TERMINATE TRANSACTIONS waiting YIELD message
RETURN message
