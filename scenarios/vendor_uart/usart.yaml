name: A vendor's UART driver sends and receives at once
firmware: [test_usart.c, acme32_usart.c]
explore: true
