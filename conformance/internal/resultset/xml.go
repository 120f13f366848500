package resultset

import "encoding/xml"

type xmlDocument struct {
	XMLName   xml.Name `xml:"sparql"`
	Variables []struct {
		Name string `xml:"name,attr"`
	} `xml:"head>variable"`
	Boolean *bool `xml:"boolean"`
	Results *struct {
		Solutions []struct {
			Bindings []xmlBinding `xml:"binding"`
		} `xml:"result"`
	} `xml:"results"`
}

type xmlBinding struct {
	Name string `xml:"name,attr"`
	Term struct {
		XMLName  xml.Name
		Value    string `xml:",chardata"`
		Language string `xml:"lang,attr"`
		Datatype string `xml:"datatype,attr"`
	} `xml:",any"`
}

// ReadXML reads a document of SPARQL XML results.
func ReadXML(text []byte) (Set, error) {
	var document xmlDocument
	switch err := xml.Unmarshal(text, &document); {
	case err != nil:
		return Set{}, err
	case document.Boolean != nil:
		return Set{Ask: true, Boolean: *document.Boolean}, nil
	case document.Results == nil:
		return Set{}, errNoAnswer
	}
	var set Set
	for _, variable := range document.Variables {
		set.Vars = append(set.Vars, variable.Name)
	}
	for _, result := range document.Results.Solutions {
		solution := Solution{}
		for _, b := range result.Bindings {
			var err error
			if solution[b.Name], err = makeTerm(b.Term.XMLName.Local, b.Term.Value, b.Term.Language, b.Term.Datatype); err != nil {
				return Set{}, err
			}
		}
		set.Solutions = append(set.Solutions, solution)
	}
	return set, nil
}
