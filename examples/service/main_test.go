package main

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/session"
)

func TestRevenue(t *testing.T) {
	spark, err := session.Builder().Master("local[2]").Create()
	require.NoError(t, err)
	defer func() { assert.NoError(t, spark.Stop()) }()
	get := func(h http.Handler, query string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		h.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/revenue"+query, nil))
		return w
	}

	endless := spark.CreateDataFrame(orders).CrossJoin(spark.Range(1 << 50).Filter("hash(id) > 0"))
	assert.Equal(t, http.StatusGatewayTimeout, get(revenueHandler(endless, 20*time.Millisecond), "").Code)

	h := revenueHandler(spark.CreateDataFrame(orders), time.Minute)
	assert.JSONEq(t, `[{"product": "kettle", "orders": 2, "total": "89.40"}, {"product": "lamp", "orders": 2, "total": "39.98"}]`, get(h, "").Body.String())
	assert.JSONEq(t, `[{"product": "kettle", "orders": 1, "total": "39.50"}]`, get(h, "?country=KE").Body.String())
	assert.JSONEq(t, `[]`, get(h, "?country=x'+OR+true+--").Body.String())
}
