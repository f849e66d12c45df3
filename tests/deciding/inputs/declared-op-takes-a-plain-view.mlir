// FLAGS: --remove-aliases --normalizable-op acme.scan
func.func @f(%m: memref<6xf32>) {
  %any = memref.cast %m : memref<6xf32> to memref<?xf32>
  "acme.scan"(%any) : (memref<?xf32>) -> ()
  return
}
