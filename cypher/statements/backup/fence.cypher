// Lock the mark of a restore until this transaction ends, and say whose it is.
MATCH (mark:PathloomRestore)
SET mark.held = true
REMOVE mark.held
RETURN collect(mark.token) AS tokens
