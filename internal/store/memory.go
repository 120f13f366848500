package store

// Memory is a dataset with a dictionary of its own. The zero value is empty.
// Its fields are hidden so that a public type can be defined as it.
type Memory struct {
	dict *Dict
	data *Dataset
}

// Open returns the dictionary and the dataset.
func (m *Memory) Open() (*Dict, *Dataset) {
	if m.dict == nil {
		m.dict, m.data = NewDict(), NewDataset()
	}
	return m.dict, m.data
}
