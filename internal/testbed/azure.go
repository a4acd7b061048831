package testbed

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"
)

const (
	// AzureLedgers is the address of the container that the Azure Store has.
	AzureLedgers = "azblob://" + azureAccount + "/" + azureContainer

	azureAccount, azureContainer = "portplan", "ledgers"
	azureKey                     = "key/" + Secret // It is base64.
)

// AzureEnv returns the KEY=VALUE pairs that send the Azure SDK to an endpoint,
// such as "http://127.0.0.1:1", and nowhere else, with the Azure Store's key.
func AzureEnv(endpoint string) []string {
	return []string{azureConnection(endpoint, "AccountKey="+azureKey)}
}

const connectionVariable = "AZURE_STORAGE_CONNECTION_STRING="

func azureConnection(endpoint, credential string) string {
	return fmt.Sprintf("%sAccountName=%s;%s;BlobEndpoint=%s/%[2]s", connectionVariable, azureAccount, credential, endpoint)
}

// startAzure runs Azurite with one container. Each ledger is a prefix.
func startAzure(t testing.TB) *Store {
	t.Helper()
	port := FreePort(t)
	endpoint := "http://" + loopback(port)
	server := exec.Command(Program(t, "azurite-blob"), "--blobHost", "127.0.0.1", "--blobPort", strconv.Itoa(port),
		"--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent")
	server.Dir = t.TempDir()
	server.Env = append(server.Environ(), "AZURITE_ACCOUNTS="+azureAccount+":"+azureKey)

	admin, err := container.NewClientFromConnectionString(strings.TrimPrefix(AzureEnv(endpoint)[0], connectionVariable), azureContainer,
		&container.ClientOptions{ClientOptions: azcore.ClientOptions{Retry: policy.RetryOptions{MaxRetries: -1}}})
	must(t, err)
	Serve(t, server, func() error {
		_, err := admin.Create(t.Context(), nil)
		return err
	})
	readerURL, err := admin.GetSASURL(sas.ContainerPermissions{Read: true, List: true}, time.Now().Add(24*time.Hour), nil)
	must(t, err)
	_, readerToken, _ := strings.Cut(readerURL, "?")

	return &Store{
		Address: loopback(port),
		// A signature cannot be chosen, so another parameter shows whether the token leaks.
		Reader:   []string{azureConnection(endpoint, "SharedAccessSignature="+readerToken+"&marker="+Secret)},
		Stranger: []string{azureConnection(endpoint, "AccountKey=bad/"+Secret)},
		backUp:   azureBlobs(admin).download,
		newLedger: func(testing.TB) []string {
			return append(AzureEnv(endpoint), "PORTPLAN_STORE="+AzureLedgers+"/"+newLedgerName())
		},
	}
}

func azureBlobs(admin *container.Client) bucket {
	return bucket{
		list: func(t testing.TB, path string) (keys []string) {
			pages := admin.NewListBlobsFlatPager(&container.ListBlobsFlatOptions{Prefix: new(strings.TrimPrefix(path, azureContainer+"/"))})
			for pages.More() {
				page, err := pages.NextPage(t.Context())
				must(t, err)
				for _, item := range page.Segment.BlobItems {
					keys = append(keys, *item.Name)
				}
			}
			return keys
		},
		get: func(t testing.TB, key string) ([]byte, error) {
			blob, err := admin.NewBlobClient(key).DownloadStream(t.Context(), nil)
			if err != nil {
				return nil, err
			}
			return readAll(t, blob.Body), nil
		},
		put: func(t testing.TB, key string, content []byte) {
			_, err := admin.NewBlockBlobClient(key).UploadBuffer(t.Context(), content, nil)
			must(t, err)
		},
		remove: func(t testing.TB, key string) error {
			_, err := admin.NewBlobClient(key).Delete(t.Context(), nil)
			return err
		},
	}
}
