// $name: string.
DROP INDEX $name IF EXISTS
