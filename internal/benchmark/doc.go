// Package benchmark times whole CLI runs. `make bench` runs it, and prints
// Markdown tables, of which the performance guide has the chief ones.
package benchmark
