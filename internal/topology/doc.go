// Package topology holds the rules for apps, services and single ports: which numbers they
// need, what each port looks like from outside, and how a service reaches the
// apps behind it. It is pure, and leaves unknown whatever an unknown argument
// decides.
//
// Struct tags give the attribute names that users see. A zero value tagged
// omitzero is null.
package topology
