name: The settings survive a power cut at any moment
firmware: [test_settings.c, src/settings.c]
explore: true
