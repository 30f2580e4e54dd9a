// Goroutines, whose stacks are small, at work beside calls that use the sampler's signal.
package main

import "C"

import (
	"fmt"
	"syscall"
)

//go:noinline
func spin(done chan int) {
	x := 1
	for i := 0; i < 200000000; i++ {
		x = x*3 + i
	}
	done <- x
}

func main() {
	done := make(chan int)
	go spin(done)
	go spin(done)
	for i := 0; i < 5; i++ {
		if err := syscall.Setgid(syscall.Getgid()); err != nil {
			panic(err)
		}
	}
	fmt.Println(<-done == <-done)
}
