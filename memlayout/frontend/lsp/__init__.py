"""The language server. It adds only what concerns layouts, so it runs beside mlir-lsp-server."""
