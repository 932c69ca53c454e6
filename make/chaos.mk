SEED ?= 1
CHAOS = $(BIN)/python -m tests.chaos --seed $(SEED) $(if $(EPISODES),--episodes $(EPISODES))

.PHONY: test-chaos chaos chaos-cluster

test-chaos: $(ENV)
	$(BIN)/pytest -q -n 2 tests/chaos

chaos: $(ENV)
	@$(CHAOS)

chaos-cluster: $(ENV)
	@$(CHAOS) --cluster
