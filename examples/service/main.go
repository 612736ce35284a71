// Command service answers HTTP requests by querying its own Go structs, with a deadline for each request.
//
//	go run ./examples/service
//	curl 'http://127.0.0.1:8080/revenue?country=NO'
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"net/http"
	"time"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/types"
)

type order struct {
	Product string
	Country string
	Price   types.Decimal `gosql:",decimal(10,2)"`
}

var orders = []order{
	{"kettle", "NO", types.NewDecimal(4990, 2)},
	{"kettle", "KE", types.NewDecimal(3950, 2)},
	{"lamp", "NO", types.NewDecimal(1999, 2)},
	{"lamp", "NO", types.NewDecimal(1999, 2)},
}

type revenue struct {
	Product string        `json:"product"`
	Orders  int64         `json:"orders"`
	Total   types.Decimal `json:"total"`
}

// revenueHandler shares one DataFrame among all requests, which is safe because it never changes.
func revenueHandler(orders dataframe.DataFrame, deadline time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// The job stops at the deadline, or when the client goes away.
		ctx, cancel := context.WithTimeout(r.Context(), deadline)
		defer cancel()

		df := orders
		if country := r.FormValue("country"); country != "" {
			df = df.Filter(f.Col("country").Eq(country)) // a value, never SQL
		}
		df = df.GroupBy("product").Agg(f.Count("*").As("orders"), f.Sum("price").As("total")).OrderBy(f.Desc("total"))

		switch rows, err := dataframe.Collect[revenue](ctx, df); {
		case errors.Is(err, context.DeadlineExceeded):
			http.Error(w, "the query took too long", http.StatusGatewayTimeout)
		case err != nil:
			log.Print(err)
			http.Error(w, "the query failed", http.StatusInternalServerError)
		default:
			w.Header().Set("Content-Type", "application/json")
			if err := json.NewEncoder(w).Encode(append([]revenue{}, rows...)); err != nil {
				log.Print(err)
			}
		}
	}
}

func main() {
	address := flag.String("address", "127.0.0.1:8080", "where to listen")
	flag.Parse()
	spark, err := session.Builder().AppName("service").GetOrCreate()
	if err != nil {
		log.Fatal(err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /revenue", revenueHandler(spark.CreateDataFrame(orders), 2*time.Second))
	server := &http.Server{Addr: *address, Handler: routes, ReadHeaderTimeout: 5 * time.Second}
	log.Printf("serving http://%s/revenue", *address)
	log.Fatal(errors.Join(server.ListenAndServe(), spark.Stop()))
}
