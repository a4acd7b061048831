package cli

import "github.com/portplan/terraform-provider-portplan/internal/inuse"

func (p *program) readSightings(files []string) ([]inuse.Sighting, error) {
	var all []inuse.Sighting
	for _, file := range files {
		text, err := p.readFile(file)
		if err != nil {
			return nil, failuref("Cannot read what is in use", "Check --against: %v.", err)
		}
		done := p.err.progress("Reading %s", fileText(file))
		sightings, err := inuse.Read(text)
		done()
		if err != nil {
			return nil, failuref("Cannot read what is in use", "For --against, %s %v", fileText(file), err)
		}
		all = append(all, sightings...)
	}
	return all, nil
}
