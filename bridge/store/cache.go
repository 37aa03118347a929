package store

// OpenCache opens or creates a file whose content can be made again. It checks
// nothing, so it costs the same at any size, and damage fails whatever meets it.
func OpenCache(path string) (*DB, error) {
	if err := create(path); err != nil {
		return nil, err
	}
	db := &DB{path: path}
	err := contain(func() (err error) {
		db.bolt, err = openBolt(path, false)
		return err
	})
	return db, err
}
