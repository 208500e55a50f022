foreach name : ['quantity', 'script', 'text']
  program = executable(name, name + '.c', dependencies: [unit, tool])
  test(name, program, suite: 'unit', env: test_environment, timeout: 120)
endforeach
