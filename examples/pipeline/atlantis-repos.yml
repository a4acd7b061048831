# The server has PORTPLAN_STORE in its environment, and both passwords in ~/.pgpass.
workflows:
  default:
    plan:
      steps:
        - env: { name: PGUSER, value: reader }
        - init
        - plan
    apply:
      steps:
        - env: { name: PGUSER, value: writer }
        - apply
    import:
      steps:
        - env: { name: PGUSER, value: writer }
        - init
        - import
