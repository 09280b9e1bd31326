{model: small, plugins: {enabled: [], disabled: ["old-one"]}}
