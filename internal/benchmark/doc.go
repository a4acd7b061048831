// Package benchmark times whole CLI runs. `make bench` runs it, and prints
// Markdown tables for the performance guide.
package benchmark
