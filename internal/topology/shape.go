package topology

import (
	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// shapeKeys say where a port's numbers may lie, in an app or a service.
var shapeKeys = []string{"align", "follows", "offset", "role"}

func parseShape(entry fields) allocator.Shape {
	shape := allocator.Shape{Follows: entry.text("follows"), Role: entry.text("role")}
	if entry.has("align") {
		shape.Align = input.Int(entry.problems, entry.at.Key("align"), entry.text("align"), 1, ports.Max, "")
	}
	if entry.has("offset") {
		shape.Offset = input.Int(entry.problems, entry.at.Key("offset"), entry.text("offset"), 1-ports.Max, ports.Max-1, "")
	}
	if shape.Offset.Value != 0 && !entry.has("follows") {
		entry.problems.Errorf(entry.at.Key("offset"), "Offset needs follows",
			"%s has an offset, but follows no port. Set follows to the name of another port, or remove offset.", entry.at)
	}
	checkRole(entry.problems, entry.at.Key("role"), shape.Role)
	return shape
}

func checkRole(problems *problem.List, at problem.Path, role maybe.String) {
	if role.Value != "" && role.Value != allocator.DefaultRole {
		input.NestedName(problems, at, role)
	}
}

// refuseMissingLeader reports that a port follows a name that is not among the owner's ports.
func refuseMissingLeader[Port any](problems *problem.List, at problem.Path, leader string, all map[string]Port) {
	hint := ""
	if len(all) <= mostPortsCompared {
		names := sortedKeys(all)
		hint = " The ports are " + problem.JoinQuoted(names) + "." + problem.Suggest(leader, names)
	}
	problems.Errorf(at.Key("follows"), "Port follows no port", "%s follows %s, which is not a port of this resource.%s", at, problem.Quote(leader), hint)
}

// awaitAbsentLeaders makes follows unknown wherever it names a port that is not
// among the wants, since unknown values may yet add that port.
func awaitAbsentLeaders(wants []allocator.Want) {
	present := make(map[string]bool, len(wants))
	for _, want := range wants {
		present[want.Name] = true
	}
	for i, want := range wants {
		if want.Follows.Value != "" && !present[want.Follows.Value] {
			wants[i].Follows = maybe.Unknown[string]()
		}
	}
}
