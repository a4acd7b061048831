package benchmark

import (
	"fmt"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// The configurations that the benchmarks share. The size of each is var.n.

const widePool = `
resource "portplan_pool" "all" {
  name  = "all"
  ports = "1-65535"
}
`

// services uses count, because for_each over a set built in place is
// quadratic inside Terraform.
func services(ports string) string {
	return widePool + `
resource "portplan_service" "many" {
  count = var.n
  name  = "service-${count.index}"
  pool  = portplan_pool.all.name
  ports = { ` + ports + ` }
}`
}

const singlePorts = widePool + `
resource "portplan_port" "many" {
  count = var.n
  name  = "port-${count.index}"
  pool  = portplan_pool.all.name
}`

func randomIntegers(perService int) string {
	return fmt.Sprintf(`
resource "random_integer" "many" {
  count = var.n * %d
  min   = 1
  max   = 65535
}`, perService)
}

// manyNames works around range, which stops at 1,024.
const manyNames = `
locals {
  names = slice(flatten([for i in range(var.n / 1000 + 1) : [for j in range(1000) : "name-${i}-${j}"]]), 0, var.n)
}`

const table = manyNames + `
resource "portplan_table" "many" {
  ports = "1-65535"
  names = local.names
}`

const wiredAppArguments = `
  addresses = ["127.0.0.5", "127.0.0.6"]
  ports     = { http = { container_port = 8080 }, metrics = {} }
  checks    = { ready = { port = "http", path = "/healthz" } }
`

// modules calls the module in ./child var.n times.
func modules(pool string) string {
	return `
module "many" {
  source = "./child"
  count  = var.n
  name   = "web-${count.index}"
  pool   = ` + pool + `
}`
}

const childVariables = `
variable "name" { type = string }
variable "pool" { type = string }
`

// wiredChild has four new numbers: two host ports and two front ports.
const wiredChild = testbed.Header + childVariables + `
resource "portplan_app" "this" {
  name = var.name
  pool = var.pool` + wiredAppArguments + `}
resource "portplan_service" "this" {
  name = var.name
  pool = var.pool
  apps = [portplan_app.this]
}`

// randomChild uses count, which Terraform applies twice as fast as four named resources.
const randomChild = childVariables + `
resource "random_integer" "this" {
  count = 4
  min   = 1
  max   = 65535
}`

// wiredByCount is wiredChild var.n times without modules. Each service takes
// its app from the list that apps names.
func wiredByCount(apps string) string {
	return widePool + `
resource "portplan_app" "many" {
  count = var.n
  name  = "web-${count.index}"
  pool  = portplan_pool.all.name` + wiredAppArguments + `}
locals { apps = portplan_app.many }
resource "portplan_service" "many" {
  count = var.n
  name  = "web-${count.index}"
  pool  = portplan_pool.all.name
  apps  = [` + apps + `[count.index]]
}`
}
