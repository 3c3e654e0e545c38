// Package fuzz holds the fuzz targets that take a .flow file through all of flowc, and what they have found.
//
//	go test ./internal/fuzz -run '^$' -fuzz FuzzFlow -fuzzminimizetime 20x
package fuzz
