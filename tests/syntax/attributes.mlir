// Text in a dialect's body that would be a comment or a comparison elsewhere, and symbols in odd places.
#home = #acme.url<http://host/index.html>
#callee = @"odd name"
!order = !acme.relation<<=>>
module @attributes {
  func.func private @"odd name"(!acme.url<ftp://host>, !order)
  func.func @links(%u: !acme.url<ftp://host>, %o: !order) attributes {acme.home = #home} {
    "acme.get"() {from = #acme.url<http://host>, then = @links} : () -> ()
    "acme.get"() {share = #acme.rate<50%>, less = #acme.cmp<=a>, not = #acme.text<memref<no type>>} : () -> ()
    call #callee(%u, %o) {at = #acme<//>, nested = {inner = [@links], flag}} : (!acme.url<ftp://host>, !order) -> ()
    "undotted"(%u) ({
      "acme.end"()[^later] : () -> () loc("a.mlir":1:2)
    ^later:
      "acme.end"() : () -> ()
    }, {}) : (!acme.url<ftp://host>) -> ()
    return
  }
}
module attributes {acme.entry = @run} {
  func.func private @run()
}
module attributes {acme.entry = @run} {
  func.func private @run()
}
